// GCM's hash (SP 800-38D), at 16 bits a cycle: 9 cycles a block.
module aes_ghash (
    input  logic         clk_i,
    input  logic         wipe_i,
    input  logic         key_valid_i,
    input  logic [127:0] key_i,
    input  logic         restart_i,
    input  logic         valid_i,
    output logic         ready_o,
    input  logic [127:0] block_i,
    output logic [127:0] hash_o
);

  localparam int unsigned Digit = 16;

  // Inside, bit i is the coefficient of x^i.
  logic [127:0] key_q, factor_q, sum_q;
  logic [2:0] step_q;

  function automatic logic [127:0] reflect(logic [127:0] x);
    logic [127:0] y;
    y = {<<{x}};
    return stream_pkg::swap_bytes(y);
  endfunction

  // sum * x^Digit + digit * key
  function automatic logic [127:0] horner(logic [127:0] sum, logic [Digit-1:0] digit);
    logic [127+Digit:0] product;
    logic [127:0] high;
    product = {sum, Digit'(0)};
    for (int i = 0; i < Digit; i++) product ^= {Digit'(0), digit[i] ? key_q : 128'b0} << i;
    high = 128'(product[128+:Digit]);
    return product[127:0] ^ high ^ high << 1 ^ high << 2 ^ high << 7;
  endfunction

  assign hash_o = reflect(sum_q);

  always_ff @(posedge clk_i) begin
    if (wipe_i) key_q <= '0;
    else if (key_valid_i) key_q <= reflect(key_i);

    if (wipe_i || restart_i) begin
      {factor_q, sum_q, step_q} <= '0;
      ready_o <= 1'b1;
    end else if (!ready_o) begin
      sum_q <= horner(sum_q, factor_q[127-:Digit]);
      factor_q <= factor_q << Digit;
      step_q <= step_q + 1'b1;
      ready_o <= &step_q;
    end else if (valid_i) begin
      factor_q <= sum_q ^ reflect(block_i);
      {sum_q, ready_o} <= '0;
    end
  end

endmodule
