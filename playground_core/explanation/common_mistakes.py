"""The mistakes that students often make. `Expression.with_mistake` attaches one."""

from enum import Enum


class CommonMistake(Enum):
    """Each value ends the sentence "That is what you get …"."""

    NATURAL_LOG = "with the wrong base of logarithm: ln, where this needs log₂"
    BINARY_LOG = "with the wrong base of logarithm: log₂, where this needs ln"
    COMMON_LOG = "with the wrong base of logarithm: base 10, which is a calculator's log key"
    N_MINUS_1 = "by dividing by n − 1, where this needs n"
    N = "by dividing by n, where this needs n − 1"
    NO_ROOT = "with no square root"
    NO_SMOOTHING = "with no smoothing: α is added to every count"
    NO_PRIOR = "with no prior: the likelihoods are multiplied by P(class) too"
    UNSCALED = "with unscaled features: this model sees them after scaling"
    HALF_MSE = "from ½ MSE, which some books use. Here the loss has no ½, so its gradient has a 2"
    DOUBLE_ALPHA = "with no ½, as scikit-learn and some books have it. Here α is half of that"
    UPHILL = "by adding the gradient. Gradient descent subtracts it"
    SIGN = "with the sign the wrong way round"
