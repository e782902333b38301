// The ports of the one cell of Lattice's that we name. Yosys has its insides.
(* blackbox *)
module LUT4 #(
  parameter logic [15:0] INIT = '0
) (
  input  logic A, B, C, D,
  output logic Z
);
endmodule
