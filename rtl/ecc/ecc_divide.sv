// numerator / denominator modulo an odd m, always in 647 cycles, by the division steps of Bernstein
// and Yang ("Fast constant-time gcd computation and modular inversion", 2019), one a cycle.
// The denominator must be below m (0 gives 0), the numerator below 2m, and m must be held.
//
// Numbers are eight signed limbs, 32 bits apart. No carry ever moves up: a step adds at most 2^32
// to a limb, and the limbs have room for all the steps. Likewise d and e grow by at most m/2 a
// step. So the numerator starts 2^10 times too large, and ten halvings bring it back near m.
module ecc_divide
  import ecc_math_pkg::*;
(
  input  logic   clk_i,
  input  logic   rst_ni,
  input  logic   clear_i,        // abort, and wipe
  input  logic   valid_i,
  output logic   ready_o,
  input  value_t numerator_i,
  input  value_t denominator_i,
  input  value_t modulus_i,
  output logic   valid_o,
  input  logic   ready_i,
  output value_t quotient_o
);

  // Enough for 256 bits when delta starts at 1/2 (Wuille, "safegcd-bounds", 2021).
  localparam int Steps = 590;
  localparam int Halvings = 10;
  // One to carry, three to come from (-2.3m, 3.3m) to [-m, m), and one to add m if negative.
  localparam int Passes = 5;

  typedef logic [43:0] limb_t;
  typedef enum logic [1:0] {
    Idle,
    Step,
    Reduce,
    Done
  } state_e;

  state_e      state_q;
  logic [9:0]  step_q;
  logic [2:0]  pass_q;
  logic [3:0]  word_q;
  logic        last_step_q;
  logic        start;

  assign ready_o = state_q == Idle;
  assign valid_o = state_q == Done;
  assign start   = valid_i && ready_o;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q <= Idle;
    end else if (clear_i) begin
      state_q <= Idle;
    end else begin
      unique case (state_q)
        Idle:   if (valid_i) state_q <= Step;
        Step:   if (step_q == 10'(Steps + Halvings)) state_q <= Reduce;
        Reduce: if (pass_q == 3'(Passes - 1) && word_q[3]) state_q <= Done;
        Done:   if (ready_i) state_q <= Idle;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    step_q      <= state_q == Step ? step_q + 10'd1 : '0;
    last_step_q <= !clear_i && state_q == Step && step_q == 10'(Steps - 1);
    word_q      <= !clear_i && state_q == Reduce && !word_q[3] ? word_q + 4'd1 : '0;
    pass_q      <= state_q == Reduce ? pass_q + 3'(word_q[3]) : '0;
  end

  // Throughout, d / f = e / g = the quotient times 2^10. In the end f is 1 or -1 and g is 0.
  limb_t       f[8], g[8], d[8], e[8];
  logic [10:0] zeta_q;                    // -(delta + 1/2)
  logic        add, swap;                 // this cycle's step on f and g
  logic        add_q, subtract_q, swap_q; // d and e follow a cycle later
  logic        e_odd;

  assign add   = g[0][0];
  assign swap  = add && zeta_q[10];
  assign e_odd = e[0][0] ^ (add_q && d[0][0]);

  always_ff @(posedge clk_i) begin
    if (clear_i || state_q != Step) begin
      zeta_q <= '1;
      {add_q, subtract_q, swap_q} <= '0;
    end else begin
      zeta_q <= (swap ? ~zeta_q : zeta_q) - 11'd1;
      // After the last step e is cleared, and takes d with the sign of f.
      {add_q, subtract_q, swap_q} <= last_step_q ? {1'b1, f[0][1], 1'b0} : {add, swap, swap};
    end
  end

  // (x + y + rest) / 2, or with -y, or without y.
  function automatic limb_t half_sum(limb_t x, limb_t y, logic use_y, logic negate,
                                     logic [32:0] rest);
    limb_t addend;
    addend = use_y ? y ^ {44{negate}} : '0;
    return 44'(({x[43], x} + {addend[43], addend} + 45'(rest) + 45'(negate)) >> 1);
  endfunction

  // A pass turns e once through one adder, a limb a cycle, and adds m or -m on the way.
  logic [31:0] modulus_word_q;
  logic [11:0] carry_q;
  logic        correct_q, lower_q;
  limb_t       correction, turned;

  assign correction = correct_q ? 44'(modulus_word_q) ^ {44{lower_q}} : '0;
  assign turned     = e[0] + correction + {{32{carry_q[11]}}, carry_q} + 44'(lower_q);

  always_ff @(posedge clk_i) begin
    modulus_word_q <= modulus_i[32*word_q[2:0]+:32];
    carry_q        <= word_q == '0 ? '0 : turned[43:32];
    if (word_q == '0) begin
      correct_q <= pass_q != '0 && (e[7][43] || pass_q != 3'(Passes - 1));
      lower_q   <= pass_q != '0 && !e[7][43] && pass_q != 3'(Passes - 1);
    end
  end

  for (genvar i = 0; i < 8; i++) begin : gen_limb
    localparam int Up = (i + 1) % 8;

    limb_t f_q, g_q, d_q, e_q;
    logic  g_bit, e_bit;  // what the halving moves down from the limb above

    assign g_bit = i < 7 && (g[Up][0] ^ (add && f[Up][0]));
    assign e_bit = i < 7 && (e[Up][0] ^ (add_q && d[Up][0]) ^ (e_odd && modulus_i[32*Up]));

    always_ff @(posedge clk_i) begin
      if (clear_i) begin
        f_q <= '0;
        g_q <= '0;
      end else if (start) begin
        f_q <= 44'(modulus_i[32*i+:32]);
        g_q <= 44'(denominator_i[32*i+:32]);
      end else if (state_q == Step) begin
        if (swap) f_q <= g_q;
        g_q <= half_sum(g_q, f_q, add, swap, {g_bit, 32'd0});
      end

      if (clear_i || start) d_q <= '0;
      else if (swap_q) d_q <= e_q;

      if (clear_i || last_step_q) begin
        e_q <= '0;
      end else if (start) begin
        // One more, for the halving while e waits for its first step.
        e_q <= 44'(numerator_i[32*i+:32]) << (Halvings + 1);
      end else if (state_q == Step) begin
        e_q <= half_sum(e_q, d_q, add_q, subtract_q, {e_bit, e_odd ? modulus_i[32*i+:32] : 32'd0});
      end else if (word_q != '0) begin
        // The top limb keeps its carry, which is the sign.
        e_q <= i < 7 ? e[Up] : {word_q[3] ? turned[43:32] : 12'd0, turned[31:0]};
      end
    end

    assign {f[i], g[i], d[i], e[i]} = {f_q, g_q, d_q, e_q};
    assign quotient_o[32*i+:32] = e_q[31:0];
  end

endmodule
