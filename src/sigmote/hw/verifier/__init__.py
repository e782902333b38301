"""The `verifier` engine's programs, their assembler, and the jobs that it takes."""
