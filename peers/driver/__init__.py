"""The parts of the benchmark beside the peers."""
