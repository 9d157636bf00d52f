"""Measures training speed with and without a GPU. Takes 7 minutes, with a GPU and 16 cores.

python benchmarks/devices.py
"""

from training import TORCHRUN, measure

ROUNDS = 2
DEVICES = ("cpu", "cuda:0")
WIDE = "--widths 1024 512 256"
# The launcher, the flags, and the steps that warm up, of which twice as many more are timed.
LAYOUTS = {
    "four threads": ("", "--threads 4", 16_384),
    f"four threads, `{WIDE}`": ("", f"--threads 4 {WIDE}", 8192),
    "16 one-thread ranks": (f"{TORCHRUN} 16", "--threads 1", 49_152),
}


def speed(launcher, flags, warm_up, device):
    flags += f" --variant advanced --device {device} --eval-opponents random"
    steps, *seconds = measure(launcher, f"{flags} --eval-steps {warm_up} --steps {3 * warm_up}")
    return steps / sum(seconds)


def main():
    print("| Layout | Steps/s on the CPU | With the GPU |\n|---|--:|--:|")
    for name, layout in LAYOUTS.items():
        rounds = [[speed(*layout, device) for device in DEVICES] for _ in range(ROUNDS)]
        cells = (f"{min(each):,.0f} to {max(each):,.0f}" for each in zip(*rounds, strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
