"""Works that several components rest on."""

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
