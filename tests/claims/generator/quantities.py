"""Claims with units, percentages, scale words and angles."""

import math
from fractions import Fraction

from tests.claims.generator.claim import build_calculation
from tests.claims.generator.formula import Formula
from tests.claims.generator.slots import BACKSLASH, Choice, Markup, draw_numeral

# The size of each unit in the coherent SI unit of its dimension.
UNITS = {
    "length": {"mm": "1/1000", "cm": "1/100", "m": 1, "km": 1000, "ft": "0.3048", "mi": "1609.344"},
    "mass": {"mcg": "1e-9", "mg": "1e-6", "g": "1e-3", "kg": 1, "lb": "0.45359237"},
    "time": {"ms": "1e-3", "s": 1, "min": 60, "h": 3600},
    "volume": {"mL": "1e-6", "dL": "1e-4", "L": "1e-3", "cm³": "1e-6", "m³": 1},
    "area": {"mm²": "1e-6", "cm²": "1e-4", "m²": 1, "km²": 10**6},
    "speed": {"m/s": 1, "km/h": "5/18", "km/s": 1000, "mph": "0.44704"},
    "acceleration": {"m/s²": 1, "cm/s²": "1/100"},
    "force": {"mN": "1e-3", "N": 1, "kN": 1000},
    "energy": {"mJ": "1e-3", "J": 1, "kJ": 1000, "MJ": 10**6, "kWh": 3_600_000},
    "power": {"mW": "1e-3", "W": 1, "kW": 1000, "MW": 10**6},
    "voltage": {"mV": "1e-3", "V": 1, "kV": 1000},
    "current": {"mA": "1e-3", "A": 1},
    "concentration": {"mg/mL": 1, "g/L": 1, "mg/L": "1e-3", "mg/dL": "1e-2"},
}
PRODUCTS = [
    ("speed", "time", "length"),
    ("length", "length", "area"),
    ("mass", "acceleration", "force"),
    ("power", "time", "energy"),
    ("voltage", "current", "power"),
    ("concentration", "volume", "mass"),
]
SIGNS = {"+": 1, "-": -1}
EXPONENTS = {"×": 1, "÷": -1}
PERCENT = {"%": Fraction(1, 100), "": 1}
SCALES = {"": 1, " thousand": 10**3, " million": 10**6, " billion": 10**9}


def draw_unit(random, dimension):
    sizes = {f" {name}": Fraction(size) for name, size in UNITS[dimension].items()}
    return Choice(random, "unit or prefix", sizes)


def draw_operand(random):
    return draw_numeral(random, 2, random.choice([9, 60, 500]), random.choice([0, 0, 1]))


def build_conversion(random):
    dimension, a = random.choice(list(UNITS)), draw_operand(random)
    source, target = draw_unit(random, dimension), draw_unit(random, dimension)
    if source.key == target.key:
        target.mutate(random)
    return build_calculation(
        random, t"{a}{source}", lambda: a.value * source.value / target.value, target
    )


def build_unit_sum(random):
    dimension, a, b = random.choice(list(UNITS)), draw_operand(random), draw_operand(random)
    first, second, target = (draw_unit(random, dimension) for _ in range(3))
    target.key = random.choice([first.key, second.key])
    sign = Choice(random, "operator", SIGNS)
    left, compute = random.choice([
        (t"{a}{first} {sign} {b}{second}",
         lambda: a.value * first.value + sign.value * b.value * second.value),
        (t"{a} × {b}{second}", lambda: a.value * b.value * second.value),
    ])  # fmt: skip
    return build_calculation(random, left, lambda: compute() / target.value, target)


def build_unit_product(random):
    a, b = draw_operand(random), draw_operand(random)
    first, second, target = (draw_unit(random, name) for name in random.choice(PRODUCTS))
    symbol = random.choice(list(EXPONENTS))
    if symbol == "÷":
        first, target = target, first

    def compute():
        return a.value * first.value * (b.value * second.value) ** EXPONENTS[symbol] / target.value

    return build_calculation(random, t"{a}{first} {symbol} {b}{second}", compute, target)


def build_temperature(random):
    scales = {"°C": (1, Fraction("273.15")), "°F": (Fraction(5, 9), Fraction("459.67"))}
    a = draw_numeral(random, 1, 200)
    source, target = (
        Choice(random, "unit or prefix", scales, key) for key in random.sample(list(scales), 2)
    )

    def compute():
        kelvins = (a.value + source.value[1]) * source.value[0]
        return kelvins / target.value[0] - target.value[1]

    return build_calculation(random, t"{a}{source}", compute, target)


def build_percentage(random):
    a, b = draw_numeral(random, 2, 95), draw_numeral(random, 20, 900)
    percent, sign = Choice(random, "percent", PERCENT, "%"), Choice(random, "operator", SIGNS)
    basis_points = Markup(r"\text{ bps}", " bps")
    ratio = Formula(
        random.choice([f"{a.number}/{b.number}", f"({a.number} - {b.number})/{b.number}"])
    )
    left, compute, suffix = random.choice([
        (t"{a}{percent} × {b}", lambda: a.value * percent.value * b.value, ""),
        (t"{b} × (1 {sign} {a}{percent})",
         lambda: b.value * (1 + sign.value * a.value * percent.value), ""),
        (ratio, lambda: ratio.value / percent.value, percent),
        (t"{ratio} × 100", lambda: ratio.value * 100, "%"),
        (t"{a}% {sign} {b}%",
         lambda: (a.value + sign.value * b.value) / 100 / percent.value, percent),
        (t"{a}% × {b}%", lambda: a.value * b.value / 10**4 / percent.value, percent),
        (t"{b}{basis_points}", lambda: b.value / 10**4 / percent.value, percent),
    ])  # fmt: skip
    return build_calculation(random, left, compute, suffix)


def build_scale(random):
    a, b, currency = draw_operand(random), draw_operand(random), random.choice(["", "$", "€"])
    scales = random.choice([SCALES, {"K": 10**3, "M": 10**6, "B": 10**9}]) if currency else SCALES
    first, second, target = (Choice(random, "scale", scales) for _ in range(3))
    target.key = random.choice([first.key, second.key])
    left, compute = random.choice([
        (t"{currency}{a}{first} + {currency}{b}{second}",
         lambda: a.value * first.value + b.value * second.value),
        (t"{currency}{a}{first} × {b}", lambda: a.value * first.value * b.value),
        (t"{currency}{a}{first} ÷ {b}", lambda: a.value * first.value / b.value),
    ])  # fmt: skip
    return build_calculation(random, left, lambda: compute() / target.value, target, currency)


def build_angle(random):
    function = Choice(random, "operator", {"sin": math.sin, "cos": math.cos, "tan": math.tan})
    degrees = draw_numeral(random, 1, 179)
    radians = Formula(f"{random.randint(1, 7)}*pi/{random.choice([3, 4, 5, 6, 12])}")
    argument, get_angle = random.choice(
        [(t"{degrees}°", lambda: math.radians(degrees.value)), (radians, radians.evaluate)]
    )

    def compute():
        value = round(function.value(get_angle()), 14)
        if abs(value) > 1e9:
            raise ZeroDivisionError("the angle is a pole of tan")
        return value

    return build_calculation(random, t"{BACKSLASH}{function}({argument})", compute)


KINDS = {
    "conversions": build_conversion,
    "unit sums": build_unit_sum,
    "unit products": build_unit_product,
    "temperatures": build_temperature,
    "percentages": build_percentage,
    "scales": build_scale,
    "angles": build_angle,
}
