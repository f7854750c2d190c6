"""What a game keeps on disk: its properties, log, jars and saved world."""
