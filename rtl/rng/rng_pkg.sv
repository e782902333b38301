// The random number generator's commands.
package rng_pkg;

  typedef struct packed {
    logic        reseed;  // take fresh entropy first
    logic [12:0] beats;   // 1 to 4096, of 16 bytes each
  } cmd_t;

  typedef enum logic [1:0] {
    RngOk        = 2'd0,
    RngBadLength = 2'd1,
    RngUnhealthy = 2'd2,  // a health test has failed
    RngStarved   = 2'd3   // the source has gone silent
  } status_e;

endpackage
