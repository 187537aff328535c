"""Seeded random Stan programs that mix loops, branches, indexing, slices, copies and functions."""

import random
from dataclasses import dataclass, field, replace

from tests.stan.engines import Program

# A program has each of these with this probability, so that many have none that `auto` must compile.
FEATURES = {
    "parameter_branch": 0.5,
    "any_statement_in_branch": 0.15,
    "overlap": 0.1,
    "late_copy": 0.25,
    "invariant_term": 0.1,
    "jump": 0.06,
    "while": 0.06,
    "functions": 0.4,
    "truncation": 0.15,
}


@dataclass
class Scope:
    """Every vector has four elements, and every matrix and array is 4 by 4."""

    reals: list = field(default_factory=list)
    vectors: list = field(default_factory=list)
    matrices: list = field(default_factory=list)
    writable: set = field(default_factory=set)
    counters: list = field(default_factory=list)
    accumulator: str = "target"
    has_data: bool = True

    def copy(self):
        return replace(
            self,
            reals=[*self.reals],
            vectors=[*self.vectors],
            matrices=[*self.matrices],
            writable={*self.writable},
            counters=[*self.counters],
        )


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.seed = seed
        self.features = {name for name, chance in FEATURES.items() if self.random.random() < chance}
        self.name_count = 0
        self.functions = []

    def choose(self, *options):
        """Calls the chosen option if it is a function, and leaves out those that are false."""
        option = self.random.choice([each for each in options if each])
        return option() if callable(option) else option

    def make_name(self, prefix):
        self.name_count += 1
        return f"{prefix}{self.name_count}"

    def make_index(self, scope):
        literal = str(self.random.randint(1, 4))
        if not scope.counters:
            return literal
        counter = self.random.choice(scope.counters)
        from_data = scope.has_data and self.choose(f"group[{counter}]", f"ones[{counter}]")
        return self.choose(literal, f"1 + {counter} % 4", f"1 + ({counter} * 3 + {literal}) % 4", from_data)

    def make_element(self, scope, matrix):
        return f"{matrix}[{self.make_index(scope)}, {self.make_index(scope)}]"

    def make_range(self, length):
        first = self.random.randint(1, 5 - length)
        return f"{first}:{first + length - 1}"

    def make_real(self, scope, depth=2):
        def make_operand():
            return self.make_real(scope, depth - 1)

        if depth == 0 or self.random.random() < 0.25:
            counter = scope.counters and self.random.choice(scope.counters)
            return self.choose(
                f"{self.random.uniform(0.1, 1.5):.2f}",
                scope.reals and self.random.choice(scope.reals),
                scope.reals and scope.reals[-1],
                f"{self.random.choice(scope.vectors)}[{self.make_index(scope)}]",
                scope.matrices and self.make_element(scope, self.random.choice(scope.matrices)),
                scope.has_data and counter and f"y[{counter}]",
            )
        return self.choose(
            lambda: f"({make_operand()} {self.choose('+', '-')} {make_operand()})",
            lambda: f"(tanh({make_operand()}) * {make_operand()})",
            lambda: f"{self.choose('sin', 'inv_logit', 'log1p_exp', 'tanh')}({make_operand()})",
            lambda: f"{self.choose('fmax', 'log_sum_exp')}({make_operand()}, {make_operand()} + 0.01)",
            lambda: f"{self.choose('sum', 'mean', 'log_sum_exp')}({self.make_vector(scope, 0)}) * 0.25",
            lambda: (
                f"mean({self.random.choice(scope.vectors)}[{self.make_range(self.random.randint(1, 4))}])"
            ),
            lambda: (
                f"({self.make_condition(scope, 'parameter_branch' in self.features)} ? {make_operand()} : "
                f"{make_operand()})"
                if self.random.random() < 0.3
                else make_operand()
            ),
            self.functions
            and (
                lambda: (
                    f"{self.random.choice(self.functions)}({make_operand()}, {self.make_vector(scope, 0)})"
                )
            ),
        )

    def make_vector(self, scope, depth=1):
        vector = self.random.choice(scope.vectors)
        if depth == 0:
            return vector
        return self.choose(
            lambda: f"(0.5 * {vector} + {self.make_real(scope, 1)})",
            lambda: f"(tanh({vector}) .* {self.make_vector(scope, 0)})",
            lambda: f"rep_vector({self.make_real(scope, 1)}, 4)",
            lambda: f"[{', '.join(self.make_real(scope, 0) for _ in range(4))}]'",
            lambda: f"{vector}[{{{', '.join(self.make_index(scope) for _ in range(4))}}}]",
            lambda: f"append_row({vector}[3:4], head({self.make_vector(scope, 0)}, 2))",
            lambda: self.choose(f"reverse({vector})", f"{vector}[1:4]", f"segment({vector}, 1, 4)"),
            lambda: self.choose(f"({vector} * 1)", f"({vector} + 0)", f"softmax({vector})"),
            scope.matrices and f"to_vector({self.random.choice(scope.matrices)}[{self.make_index(scope)}])",
            self.choose(vector, f"to_vector({vector})")
            if "late_copy" in self.features or vector not in scope.writable
            else None,
        )

    def make_condition(self, scope, on_parameter):
        if on_parameter:
            return f"{self.make_real(scope, 1)} > {self.random.uniform(-0.5, 0.8):.4f}"
        counter = self.random.choice(scope.counters) if scope.counters else "3"
        from_data = scope.has_data and self.choose(
            "off", "!off", f"y[{counter}] > 0", f"group[{counter}] == 2"
        )
        return self.choose(f"{counter} % 2 == 0", f"{counter} > 2", from_data)

    def make_increment(self, scope):
        value = self.make_real(scope)
        if scope.counters and "invariant_term" not in self.features:
            value = f"{value} * sin({' + '.join(scope.counters)})"
        if scope.accumulator != "target":
            return f"{scope.accumulator} += 0.1 * tanh({value});"
        local = self.make_name("term")
        repeats = f"target += {local}; " * self.random.randint(1, 3)
        bounds = self.choose("T[-9, ]", "T[, 9]", "T[-9, 9]", "T[-9.5, 9.5]")
        return self.choose(
            f"target += {value};",
            f"{value} ~ normal({self.make_real(scope, 0)}, 2);",
            f"{self.make_vector(scope, 0)} ~ normal({value}, 3);",
            f"target += normal_lpdf({self.make_vector(scope)} | {value}, 2);",
            f"{{ real {local} = normal_lpdf({value} | a, 2); {repeats}}}",
            "truncation" in self.features and f"y[2] ~ normal(tanh({value}), 4) {bounds};",
            "truncation" in self.features and f"tanh({value}) ~ cauchy(a, 2) {bounds};",
        )

    def make_declaration(self, scope):
        kind = self.choose("real", "vector", "vector", "matrix")
        name = self.make_name(kind[0])
        if kind == "real":
            text = f"real {name} = {self.make_real(scope)};"
        elif kind == "vector":
            text = f"vector[4] {name} = {self.make_vector(scope)};"
        else:
            vector = self.make_vector(scope)
            text = self.choose(
                f"matrix[4, 4] {name} = rep_matrix({vector}, 4);",
                f"array[4] vector[4] {name} = rep_array({vector}, 4);",
            )
        {"real": scope.reals, "vector": scope.vectors, "matrix": scope.matrices}[kind].append(name)
        scope.writable.add(name)
        return text

    def make_assignment(self, scope):
        name = self.random.choice(sorted(scope.writable))
        operator = self.choose("=", "=", "=", "+=", "-=")
        value = self.make_real(scope)
        # A bounded right-hand side keeps a long loop from overflowing.
        if operator != "=" or (scope.counters and "(" in value):
            value = f"0.5 * tanh({value})"
        if name in scope.reals:
            return f"{name} {operator} {value};"
        if name in scope.matrices:
            column = f"{name}[:, {self.make_index(scope)}]"
            return self.choose(
                f"{self.make_element(scope, name)} {operator} {value};",
                f"{name}[{self.make_index(scope)}][{self.make_index(scope)}] = {value};",
                "overlap" in self.features and f"{column} = {name}[{{4, 3, 2, 1}}, 2];",
            )
        sources = [each for each in scope.vectors if each != name or "overlap" in self.features]
        source = self.random.choice([*sources, name] if "overlap" in self.features else sources)
        length = self.random.randint(1, 4)
        counter = self.make_name("i")
        element = self.choose(value, f"0.5 * {source}[{counter}]")
        return self.choose(
            f"{name}[{self.make_index(scope)}] {operator} {value};",
            f"{name}[{self.make_index(scope)}] = {value};",
            f"{name}[{self.make_range(length)}] = {source}[{self.make_range(length)}];",
            f"{name}[{{3, 1}}] = {source}[{self.make_range(2)}];",
            f"{name} = {'tanh' if scope.counters else ''}({self.make_vector(scope)});",
            f"for ({counter} in 1:4) {name}[{counter}] {operator} {element};",
            f"for ({counter} in 2:4) {name}[{counter}] = 0.5 * {name}[{counter} - 1] + tanh({value});",
        )

    def make_loop(self, scope, depth):
        inner = scope.copy()
        counter = self.make_name("i")
        inner.counters.append(counter)
        is_long = scope.has_data and not scope.counters
        last = self.choose("2", "4", "7", is_long and "N", is_long and "N", scope.has_data and "off")
        body = self.make_block(inner, depth - 1)
        if "jump" in self.features:
            condition = self.make_condition(scope, self.random.random() < 0.5)
            body = f"if ({condition}) {self.choose('break', 'continue')}; {body}"
        if "while" in self.features:
            return f"{{ int {counter} = 0; while ({counter} < {last}) {{ {counter} += 1; {body} }} }}"
        return f"for ({counter} in {self.choose('1', '1', '2')}:{last}) {{ {body} }}"

    def make_branch(self, scope, depth):
        is_free = "any_statement_in_branch" in self.features
        is_simple = scope.accumulator == "target" and not scope.counters
        on_parameter = "parameter_branch" in self.features and (is_free or is_simple)
        condition = self.make_condition(scope, on_parameter)

        def make_arm():
            if on_parameter and not is_free:
                return self.choose(
                    lambda: f"target += {self.make_real(scope)};",
                    lambda: f"{self.make_vector(scope)} ~ normal({self.make_real(scope, 1)}, 2);",
                )
            return self.make_block(scope.copy(), depth - 1)

        otherwise = f" else {{ {make_arm()} }}" if self.random.random() < 0.5 else ""
        return f"if ({condition}) {{ {make_arm()} }}{otherwise}"

    def make_block(self, scope, depth):
        """Ends by adding up the variables that it declared, so that each matters."""
        inherited = set(scope.writable)
        statements = []
        for _ in range(self.random.randint(1, 2 + depth)):
            statements.append(
                self.choose(
                    lambda: self.make_declaration(scope),
                    scope.writable and (lambda: self.make_assignment(scope)),
                    scope.writable and (lambda: self.make_assignment(scope)),
                    lambda: self.make_increment(scope),
                    depth and len(scope.counters) < 2 and (lambda: self.make_loop(scope, depth)),
                    depth and (lambda: self.make_branch(scope, depth)),
                )
            )
        weight = f" * cos({' + '.join(scope.counters)})" if scope.counters else ""
        for name in sorted(scope.writable - inherited):
            total = f"dot_product({name}, [0.1, 0.2, 0.3, 0.4]')" if name in scope.vectors else name
            if name in scope.matrices:
                total = f"(sum({name}[2]) + 2 * sum({name}[:, 3]) + {name}[1, 1] - {name}[4, 4])"
            statements.append(f"{scope.accumulator} += 0.1 * sin({total}){weight};")
        return "\n".join(statements)

    def make_function(self):
        name = self.make_name(f"f{self.seed}_")
        scope = Scope(["x"], ["v"], accumulator="total", has_data=False)
        body = self.make_block(scope, 1)
        result = self.choose(
            "return total;",
            "return total + 0.1 * v[2];",
            "if (rows(v) == 4) return total; return x;",
            "if (rows(v) < 4) { return x; } else { return total; }",
        )
        self.functions.append(name)
        return f"real {name}(real x, vector v) {{ real total = 0.5 * x; {body} {result} }}"

    def make_program(self):
        functions = [self.make_function() for _ in range(2 if "functions" in self.features else 0)]
        known = Scope(["a", "b", "c", "u"], ["w", "t", "fixed"])
        scopes = {
            "transformed_data": Scope([], ["y[5:8]", "fixed"], writable={"fixed"}, accumulator="fixed[1]"),
            "transformed_parameters": replace(known.copy(), writable={"u", "t"}, accumulator="u"),
            "generated_quantities": replace(known.copy(), writable={"g"}, accumulator="g[1]"),
        }
        scopes["generated_quantities"].vectors.append("g")
        blocks = {
            name: self.make_block(scope, 2) for name, scope in scopes.items() if self.random.random() < 0.3
        }
        # The model begins with a local vector, which its loops and branches then share.
        known.vectors.append("z")
        known.writable.add("z")
        model = f"vector[4] z = 0.3 * w + fixed;\n{self.make_block(known, 3)}\nz ~ normal(t, 2);"
        return Program(model=model, functions="\n".join(functions), **blocks)


def make_random_program(seed):
    return Generator(seed).make_program()
