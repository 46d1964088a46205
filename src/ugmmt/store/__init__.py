"""Model folders, the hub, whole-or-nothing writes and format versions."""
