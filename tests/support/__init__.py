"""What the tests share: real repositories, and the real command."""
