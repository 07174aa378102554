"""One plot style, the recurring plots, and sliders."""
