"""The networks, and the paper's equations and loss."""

FUSION_ENTRY_POINTS = "ugmmt.fusions"
