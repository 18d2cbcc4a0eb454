"""Every name that a formula may use."""

CONSTANTS = ("e", "pi")

# Functions that each number system supplies, with their derivatives.
PRIMITIVES = {
    "abs": "sign(x)",
    "atan": "1/(1 + x^2)",
    "cos": "-sin(x)",
    "cosh": "sinh(x)",
    "erf": "2*exp(-x^2)/sqrt(pi)",
    "erfc": "-2*exp(-x^2)/sqrt(pi)",
    "exp": "exp(x)",
    "log": "1/x",
    "sign": "0",
    "sin": "cos(x)",
    "sinh": "cosh(x)",
    "softplus": "sigmoid(x)",
    "sqrt": "1/(2*sqrt(x))",
    "tanh": "1 - tanh(x)^2",
}
BINARY = ("max", "min")

DEFINED = {
    "elu": "max(x, 0) + (exp(min(x, 0)) - 1)",
    "gelu": "x*phi(x)",
    "leaky_relu": "max(x, 0.01*x)",
    "mish": "x*tanh(softplus(x))",
    "phi": "erfc(-x/sqrt(2))/2",
    "rbf": "exp(-x^2)",
    "relu": "max(x, 0)",
    # The constants of Klambauer et al. (2017), taken as exact decimals.
    "selu": "1.0507009873554804934193349852946"
    "*(max(x, 0) + 1.6732632423543772848170429916717*(exp(min(x, 0)) - 1))",
    "sigmoid": "1/(1 + exp(-x))",
    "silu": "x*sigmoid(x)",
    "step": "(1 + sign(x))/2",
    "swish": "silu(x)",
}

SYNONYMS = {
    "arctan": "atan",
    "heaviside": "step",
    "leakyrelu": "leaky_relu",
    "ln": "log",
    "maximum": "max",
    "minimum": "min",
}

FUNCTIONS = (*PRIMITIVES, *DEFINED)
