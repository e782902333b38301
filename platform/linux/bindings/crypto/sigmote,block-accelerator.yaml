# SPDX-License-Identifier: GPL-2.0-only OR Apache-2.0
%YAML 1.2
---
$id: http://devicetree.org/schemas/crypto/sigmote,block-accelerator.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: sigmote block accelerator

maintainers:
  - The sigmote maintainers <maintainers@sigmote.invalid>

description:
  A hash, AES or point-multiplication unit that the CPU feeds through registers.
  Its registers tell which functions it has, and the depth of its buffer.

properties:
  compatible:
    const: sigmote,block-accelerator

  reg:
    maxItems: 1

  interrupts:
    description: Level-triggered, active high.
    maxItems: 1

required:
  - compatible
  - reg
  - interrupts

additionalProperties: false

examples:
  - |
    crypto@10210000 {
        compatible = "sigmote,block-accelerator";
        reg = <0x10210000 0x10000>;
        interrupts = <21>;
    };
