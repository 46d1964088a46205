"""Quality estimation: meaning checks, calibrated confidence and the review rule."""
