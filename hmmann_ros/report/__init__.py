"""One self-contained web page that shows a labelled recording."""

from hmmann_ros.report.page import write_report

__all__ = ["write_report"]
