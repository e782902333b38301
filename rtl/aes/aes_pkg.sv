// The AES unit's commands.
package aes_pkg;

  typedef enum logic [2:0] {
    ModeEcb  = 3'd0,
    ModeCbc  = 3'd1,
    ModeCtr  = 3'd2,
    ModeCmac = 3'd3,
    ModeCcm  = 3'd4,
    ModeGcm  = 3'd5,
    ModeXts  = 3'd6
  } mode_e;

  typedef struct packed {
    logic [31:0] data_bytes;  // CCM alone needs the lengths before the data
    logic [31:0] aad_bytes;
    logic [4:0]  tag_bytes;
    logic        key256;
    logic        decrypt;     // for CMAC: check a tag
    mode_e       mode;
  } cmd_t;

  typedef enum logic [1:0] {
    AesOk        = 2'd0,
    AesBadMode   = 2'd1,
    AesBadLength = 2'd2,
    AesBadTag    = 2'd3
  } status_e;

endpackage
