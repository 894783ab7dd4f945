"""The passes of `large_kmeans` on a CUDA device. Its modules import torch and Triton."""
