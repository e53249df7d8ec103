"""W&B runs: `.wandb` files, the folders of old clients, and projects on a server."""
