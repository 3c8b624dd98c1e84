"""Works that the methods rest on."""

from demeanor.core.components import Citation

FIRST_PAPER = Citation(
    "Li et al., 2020",
    "Li, H., Baucom, B., & Georgiou, P. (2020). Linking emotions to behaviors through deep transfer learning. "
    "PeerJ Computer Science, 6, e246.",
)
SECOND_PAPER = Citation(
    "Li et al., 2017",
    "Li, H., Baucom, B., & Georgiou, P. (2017). Unsupervised latent behavior manifold learning from acoustic "
    "features: audio2behavior. ICASSP.",
)
WHISPER = Citation(
    "Radford et al., 2023",
    "Radford, A., Kim, J. W., Xu, T., Brockman, G., McLeavey, C., & Sutskever, I. (2023). Robust speech "
    "recognition via large-scale weak supervision. ICML.",
)
PYANNOTE = Citation(
    "Plaquet & Bredin, 2023",
    "Plaquet, A., & Bredin, H. (2023). Powerset multi-class cross entropy loss for neural speaker "
    "diarization. Interspeech.",
)
ICC = Citation(
    "Shrout & Fleiss, 1979",
    "Shrout, P. E., & Fleiss, J. L. (1979). Intraclass correlations: Uses in assessing rater reliability. "
    "Psychological Bulletin, 86(2), 420-428.",
)
COHEN = Citation(
    "Cohen, 1960",
    "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational and Psychological Measurement, "
    "20(1), 37-46.",
)
FLEISS = Citation(
    "Fleiss, 1971",
    "Fleiss, J. L. (1971). Measuring nominal scale agreement among many raters. "
    "Psychological Bulletin, 76(5), 378-382.",
)
BOOTSTRAP = Citation(
    "Efron & Tibshirani, 1993",
    "Efron, B., & Tibshirani, R. J. (1993). An introduction to the bootstrap. Chapman & Hall.",
)
CONFORMAL = Citation(
    "Vovk et al., 2005",
    "Vovk, V., Gammerman, A., & Shafer, G. (2005). Algorithmic learning in a random world. Springer.",
)
