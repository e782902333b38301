version: 0.1.0
description: Sign sensor readings on the device and deliver them to a ledger
license: Apache-2.0
dependencies:
  idf: ">=5.1"
