# SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
%YAML 1.2
---
$id: http://devicetree.org/schemas/crypto/sigmote,tile.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: sigmote crypto tile

maintainers:
  - The sigmote maintainers <maintainers@sigmote.invalid>

description:
  Hashes, AES, random numbers and elliptic-curve signatures with locked keys.
  It takes whole jobs from rings in memory, by DMA with 32-bit addresses.

properties:
  compatible:
    const: sigmote,tile

  reg:
    maxItems: 1

  interrupts:
    description: Level-triggered, active high.
    maxItems: 1

  dma-coherent: true

required:
  - compatible
  - reg
  - interrupts

additionalProperties: false

examples:
  - |
    crypto@10210000 {
        compatible = "sigmote,tile";
        reg = <0x10210000 0x10000>;
        interrupts = <21>;
        dma-coherent;
    };
