"""A program for each kind of fault that stanli 0.24 has, with its right log density."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

from tests.stan.engines import N, Program, Y


@dataclass
class Fault:
    program: Program
    log_density: Callable  # Of a, b, c and w, up to a constant.
    construct: str | None  # What `auto` names when it compiles the program; None if stanli runs it.


def normal(x, mean=0.0):
    return -0.5 * np.sum((np.asarray(x) - mean) ** 2)


def make_gp_fault(function, correlation):
    source = f"""array[2] vector[2] x = {{[0, 0]', [1, 2]'}};
        array[2] real scales = {{exp(a), 10}};
        target += {function}(x, 1.0, scales)[1, 2];"""
    return Fault(Program(source), lambda a, b, c, w: correlation(np.hypot(np.exp(-a), 0.2)), "length scales")


FAULTS = {
    "term_added_twice": Fault(
        Program("for (n in 1:N) { real lp = normal_lpdf(y[n] | a, 1); target += lp; target += lp; }"),
        lambda a, b, c, w: 2 * normal(Y, a),
        None,
    ),
    "term_added_through_a_copy_and_a_sum": Fault(
        Program("""vector[N] lp;
            for (n in 1:N) { lp[n] = normal_lpdf(y[n] | a, 1); real same = lp[n]; target += same + same; }
            for (n in 1:N) target += lp[n];"""),
        lambda a, b, c, w: 3 * normal(Y, a),
        None,
    ),
    "one_value_stored_in_every_element": Fault(
        Program("""vector[8] scale = rep_vector(1, 8); vector[8] center; matrix[8, 1] x = to_matrix(y[1:8]);
            for (n in 1:8) { center[n] = x[n] * w[1:1]; scale[n] = exp(a); }
            y[9:16] ~ normal(center, scale);"""),
        lambda a, b, c, w: normal((Y[8:16] - Y[:8] * w[0]) / np.exp(a)) - 8 * a,
        None,
    ),
    "term_under_a_branch_that_never_runs": Fault(
        Program("for (n in 1:N) if (off) target += normal_lpdf(y[n] | a, 1); b ~ std_normal();"),
        lambda a, b, c, w: normal(b),
        None,
    ),
    "store_after_a_read_in_a_branching_loop": Fault(
        Program("""vector[2] pair = rep_vector(0, 2);
            for (n in 1:N) {
              if (a > 1000) target += -y[n];
              pair[1] = y[n]; target += normal_lpdf(pair | a, 1); pair[2] = y[n];
            }"""),
        lambda a, b, c, w: normal(Y, a) + normal([0, *Y[:-1]], a),
        "a branch that depends on a parameter",
    ),
    "overlapping_slice": Fault(
        Program("vector[4] x = [1, 2, 3, 4]'; if (a > -1000) x[2:4] = x[1:3]; a ~ normal(x[4], 1);"),
        lambda a, b, c, w: normal(a, 3),
        "in a branch that depends on a parameter",
    ),
    "overlapping_permutation": Fault(
        Program("vector[4] x = 2 * w; x[{4, 3, 2, 1}] = x; x ~ normal(fixed, 1);"),
        lambda a, b, c, w: normal(2 * w[::-1], Y[:4]),
        "two sides may overlap",
    ),
    "copy_of_a_vector_modified_later": Fault(
        Program("""vector[3] v = rep_vector(0, 3); v[2] = c; v[1] = a;
            vector[3] copy = v; copy[3] = 1; v[1] = b;
            target += normal_lpdf(copy | 0, 1) + normal_lpdf(v | 0, 1);"""),
        lambda a, b, c, w: normal([a, c, b, c]),
        "a copy of a variable",
    ),
    "copy_through_an_identity_function": Fault(
        Program("""vector[3] v = rep_vector(0, 3); v[2] = c; v[1] = a;
            vector[3] copy = plus(v); copy[3] = 1; v[1] = b;
            target += normal_lpdf(copy | 0, 1) + normal_lpdf(v | 0, 1);"""),
        lambda a, b, c, w: normal([a, c, b, c]),
        "a copy of a variable",
    ),
    "vector_stored_in_an_array_and_modified_later": Fault(
        Program("""vector[3] v = rep_vector(0, 3); array[2] vector[3] rows; v[2] = c;
            for (i in 1:2) { v[1] = i * a; rows[i] = v; }
            rows[1] ~ std_normal(); rows[2] ~ std_normal();"""),
        lambda a, b, c, w: normal([a, c, 2 * a, c]),
        "a copy of a variable",
    ),
    "copy_of_a_global_assigned_later": Fault(
        Program("t[1] ~ std_normal();", transformed_parameters="u = a; real old = u; u = b; t[1] = old;"),
        lambda a, b, c, w: normal(a),
        "a copy of a variable",
    ),
    "length_scales_of_exp_quad": make_gp_fault("gp_exp_quad_cov", lambda r: np.exp(-(r**2) / 2)),
    "length_scales_of_matern": make_gp_fault(
        "gp_matern32_cov", lambda r: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r)
    ),
    "int_array_filled_by_rows": Fault(
        Program(
            "a ~ normal(fixed[1], 1);",
            transformed_data="array[2, 2] int m; m[1] = {1, 2}; m[2] = {3, 4}; fixed[1] = y[m[2, 1]];",
        ),
        lambda a, b, c, w: normal(a, Y[2]),
        "multidimensional int array",
    ),
    "return_from_a_while_loop": Fault(
        Program(
            "a ~ normal(fixed[1], 1);",
            "real find(real x) { int k = 0; while (k < 9) { k += 1; if (k > x) return k; } return -1; }",
            "fixed[1] = find(2.5);",
        ),
        lambda a, b, c, w: normal(a, 3),
        "a return from within a loop",
    ),
    "early_return_from_a_void_function": Fault(
        Program(
            "stop_lp(a, N);",
            "void stop_lp(real x, int n) { x ~ std_normal(); if (n > 1) return; target += x; }",
        ),
        lambda a, b, c, w: normal(a),
        "a return from a void function",
    ),
    "unnormalized_density_in_a_function": Fault(
        Program(
            "if (a < 100) b ~ wrapped(c);",
            "real wrapped_lpdf(real x, real m) { return cauchy_lupdf(x | m, 1); }",
        ),
        lambda a, b, c, w: -np.log1p((b - c) ** 2),
        "a user-defined function in a branch",
    ),
    "term_that_does_not_vary_in_its_loop": Fault(
        Program("for (n in 1:N) target += normal_lpdf(a | 0, 1);"),
        lambda a, b, c, w: N * normal(a),
        "the same in every iteration",
    ),
    "loop_that_writes_its_own_bound": Fault(
        Program("""array[4] int k = {1, 1, 1, 1}; vector[4] z = rep_vector(0, 4);
            array[4] int three = {3, 3, 3, 3};
            for (i in k[1]:4) { k[i] = three[i]; z[i] = w[i]; }
            z ~ std_normal();"""),
        lambda a, b, c, w: normal(w),
        "its own bounds",
    ),
    "integers_carried_through_a_loop": Fault(
        Program("""int p = 1; int q = 1; int r = 1;
            for (n in 1:N) { vector[p] v = rep_vector(y[n], p); v ~ normal(a, 1); p = q; q = r; r += 1; }"""),
        lambda a, b, c, w: sum(max(n - 1, 1) * normal(Y[n], a) for n in range(N)),
        None,
    ),
    "continue_before_a_break": Fault(
        Program("int k = 0; for (i in 1:3) { k += 1; if (a < 1000) continue; break; } a ~ normal(k, 1);"),
        lambda a, b, c, w: normal(a, 3),
        "a branch that depends on a parameter",
    ),
    "counter_of_a_while_loop": Fault(
        Program("int k = 0; while (k < 3) { if (k * 0.5 > 0.7) target += a; k += 1; }"),
        lambda a, b, c, w: a,
        "a while loop",
    ),
    "constant_assigned_in_a_branch": Fault(
        Program("real x = 0; if (a < 100) x = 3; if (x == 3) b ~ std_normal();"),
        lambda a, b, c, w: normal(b),
        "in a branch that depends on a parameter",
    ),
    "truncated_vector": Fault(
        Program("w ~ normal(a, 1) T[-2, 5];"),
        lambda a, b, c, w: normal(w, a) - 4 * np.log(stats.norm.cdf(5 - a) - stats.norm.cdf(-2 - a)),
        "a truncation",
    ),
    "truncated_scalar": Fault(
        Program("b ~ normal(a, 1) T[-2, 5];"),
        lambda a, b, c, w: normal(b, a) - np.log(stats.norm.cdf(5 - a) - stats.norm.cdf(-2 - a)),
        None,
    ),
    "target_read_in_the_model": Fault(
        Program("target += a; target += 2 * target();"), lambda a, b, c, w: 3 * a, "a call of target"
    ),
    "distribution_function_of_a_vector_in_transformed_data": Fault(
        Program("a ~ normal(fixed[1], 1);", transformed_data="fixed[1] = student_t_lccdf(y[1:3] | 3, 0, 1);"),
        lambda a, b, c, w: normal(a, stats.t.logsf(Y[:3], 3).sum()),
        "student_t_lccdf",
    ),
    "rectangular_multi_gp": Fault(
        Program("[[a, b, c], w[1:3]'] ~ multi_gp(identity_matrix(3), [1, 1]');"),
        lambda a, b, c, w: normal([a, b, c, *w[:3]]),
        "multi_gp",
    ),
}

# Stan stops with an error at every point of these.
INVALID_PROGRAMS = {
    "sizes_in_a_density": Program("w ~ normal(y, 1);"),
    "sizes_in_a_branch": Program("if (a > -1000) w ~ normal(y, 1);"),
    "container_of_one_element": Program("w ~ normal(y[1:1], 1);"),
    "sizes_in_transformed_data": Program("a ~ normal(fixed[1], 1);", transformed_data="fixed = y[1:3];"),
    "sizes_in_an_unused_variable": Program("vector[3] unused = w;"),
    "sizes_in_a_callback": Program(
        "target += reduce_sum(add_up, group, 1, w);",
        "real add_up(array[] int part, int first, int last, vector x) { vector[1] v = -x; return sum(v); }",
    ),
    "range_past_the_end": Program("target += sum(w[5:]);"),
    "index_past_the_end": Program("target += w[N];"),
    "index_in_generated_quantities": Program(generated_quantities="g[1] = w[a > -1000 ? 5 : 1];"),
    "mean_of_nothing": Program("target += mean(w[2:1]);"),
    "fatal_error": Program('if (a > -1000) fatal_error("a is ", a, ", but must be smaller");'),
}
