"""Trains a small gated recurrent layer, once on one thread and once on two.

Each of its units keeps a moving average, and learns from the input how fast to forget. The task is
to repeat the latest marked value of a sequence.
"""

import sys

import torch

import upsweep

BATCH, LENGTH, UNITS, STEPS = 16, 2048, 8, 60


def make_task() -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    random = torch.Generator().manual_seed(0)
    values = torch.randn(BATCH, LENGTH, 1, generator=random)
    marks = (torch.rand(BATCH, LENGTH, 1, generator=random) < 0.1).float()
    return values, marks, upsweep.recurrence(1 - marks, marks * values, dim=1)


def train(threads: int) -> tuple[torch.Tensor, list[float]]:
    values, marks, wanted = make_task()
    random = torch.Generator().manual_seed(1)
    weights = (0.5 * torch.randn(4, UNITS, generator=random)).requires_grad_()
    optimiser = torch.optim.Adam([weights], lr=0.2)
    losses = []
    for _ in range(STEPS):
        gate_weight, gate_bias, in_weight, out_weight = weights
        gate = torch.sigmoid(gate_weight * marks + gate_bias)
        state = upsweep.recurrence(1 - gate, gate * in_weight * values, dim=1, threads=threads)
        loss = ((out_weight * state).sum(-1, keepdim=True) - wanted).square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return weights.detach(), losses


def main() -> None:
    # PyTorch's own sums may depend on its threads, so only Upsweep's are varied.
    torch.set_num_threads(1)
    torch.use_deterministic_algorithms(True)
    (weights, losses), (other_weights, _) = train(threads=1), train(threads=2)
    if losses[-1] > losses[0] / 10 or not torch.equal(weights, other_weights):
        sys.exit("The layer did not learn, or learned something else on two threads.")
    print(f"The loss fell from {losses[0]:.3f} to {losses[-1]:.3f},")
    print("with the same weights on one thread and on two.")


if __name__ == "__main__":
    main()
