"""FinishedSubtrees that more than one page uses."""
