"""One row with its path lit, or a file of rows."""

from dtviz.ui import session, shell
from dtviz.ui.screens import prediction

shell.enter("predict")
prediction.screen(session.fitted_or_stop())
