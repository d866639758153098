"""How trees are learnt: measuring impurity, searching for splits, growing and pruning."""
