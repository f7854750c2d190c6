"""The published seeds: train and tune on the first, and report scores on the second."""

TRAIN_SEEDS = range(1000)
TEST_SEEDS = range(1_000_000, 1_000_100)
SPLITS = {"train": TRAIN_SEEDS, "test": TEST_SEEDS}
