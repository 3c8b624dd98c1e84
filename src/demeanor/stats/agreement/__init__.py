"""How well raters agree. Every function takes targets by raters, with NaN where there is no rating."""

from demeanor.stats.agreement.alpha import alpha_interval, krippendorff_alpha
from demeanor.stats.agreement.intraclass import Icc, icc
from demeanor.stats.agreement.raters import correlations_with_rest, rater_effects

__all__ = ["Icc", "alpha_interval", "correlations_with_rest", "icc", "krippendorff_alpha", "rater_effects"]
