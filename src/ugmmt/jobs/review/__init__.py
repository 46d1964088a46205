"""The review page: one HTML file in which a person checks and corrects translations."""

from ugmmt.jobs.review.writer import write_report

__all__ = ["write_report"]
