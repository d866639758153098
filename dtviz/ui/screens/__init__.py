"""The parts of each page. The scripts in ``pages/`` only arrange them."""
