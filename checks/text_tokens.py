"""Counts the tokens that a model reads in each turn of survival: `python checks/text_tokens.py`.

It needs `pip install "tokenizers<1"`, and downloads two small files. The example agent plays at the tier
assisted, and the observation of the tier raw is written for the same moments.
Fails if the mean is over 400 with either tokenizer.
"""

import argparse
import statistics
import sys
from pathlib import Path

from tokenizers import Tokenizer

import gymcraft
from gymcraft.agents import Game, TextAgent, Turns
from gymcraft.agents.text.executor import ReplyExecutor
from gymcraft.runs import Setup, play
from gymcraft.tasks.registry import TASKS
from gymcraft.util.loading import parse_code_reference

TOKENIZERS = ("openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct")
EXAMPLE = Path(__file__).parents[1] / "examples" / "text_survivor.py"
AIM = 400


def collect_texts(seeds: int) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {
        "raw observation": [],
        "assisted result and observation": [],
        "prompts": [],
    }
    example = parse_code_reference(str(EXAMPLE))
    assert example

    def agent(game: Game) -> Turns:
        survivor, raw = example.load().Survivor(), ReplyExecutor(game)

        def reply(messages: list[dict[str, str]]) -> str:
            if len(messages) == 2:
                texts["prompts"].append(messages[0]["content"] + messages[1]["content"])
            else:
                texts["raw observation"].append(raw.observe())
                texts["assisted result and observation"].append(messages[-1]["content"])
            return str(survivor(messages))

        return TextAgent(reply, TASKS["survival"].prompt, tier="assisted")(game)

    with gymcraft.make("survival") as env:
        for seed in range(seeds):
            play(env, agent, Setup("survival", seed=seed))
    return texts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="how many of the train seeds")
    texts, is_short = collect_texts(parser.parse_args().seeds), True
    for name in TOKENIZERS:
        tokenizer = Tokenizer.from_pretrained(name)
        for kind, each in texts.items():
            counts = sorted(len(tokenizer.encode(text).ids) for text in each)
            mean, high = statistics.mean(counts), counts[len(counts) * 95 // 100]
            print(f"{name}, {kind}: mean {mean:.0f}, 95th percentile {high}, of {len(counts)}")
            if kind.startswith("assisted"):
                is_short &= mean <= AIM
    return 0 if is_short else 1


if __name__ == "__main__":
    sys.exit(main())
