"""What runs a game's rules over a batch: kernels, threads, memory and the compile cache. Nothing here is public."""
