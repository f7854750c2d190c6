"""Trains a language model on a task with TRL's GRPO: `python examples/trl_grpo.py --out my-model`.

It needs the extra `trl`. The defaults are small enough to try, and too small to learn much.
"""

import argparse

import torch
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

from gymcraft.adapters.trl import grpo_arguments


def read_arguments(words=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", required=True, help="the folder for the trained model")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct", help="a name or a folder")
    parser.add_argument("--task", default="survival")
    parser.add_argument("--tier")
    parser.add_argument("--steps", type=int, default=3, help="updates of the model")
    parser.add_argument("--generations", type=int, default=4, help="episodes on each seed")
    parser.add_argument("--turns", type=int, default=3, help="replies in an episode, at most")
    parser.add_argument("--tokens", type=int, default=2048, help="for an episode's replies and observations")
    parser.add_argument("--learning-rate", type=float, default=1e-6)
    return parser.parse_args(words)


def create_trainer(arguments, tokenizer, reward_funcs=None):
    """The rewards of any `reward_funcs` are added to those of the world."""
    config = GRPOConfig(
        output_dir=arguments.out,
        max_steps=arguments.steps,
        num_generations=arguments.generations,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=arguments.generations,  # so each update is one group, on one seed
        max_tool_calling_iterations=arguments.turns,
        max_completion_length=arguments.tokens,
        learning_rate=arguments.learning_rate,
        bf16=torch.cuda.is_available() and torch.cuda.is_bf16_supported(),
        logging_steps=1,
        save_strategy="no",
        report_to="none",
    )
    environment = grpo_arguments(tokenizer, arguments.task, tier=arguments.tier)
    return GRPOTrainer(arguments.model, reward_funcs, args=config, **environment)


def main():
    arguments = read_arguments()
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    trainer = create_trainer(arguments, tokenizer)
    trainer.train()
    trainer.model.save_pretrained(arguments.out)
    tokenizer.save_pretrained(arguments.out)  # the original one, with the model's own chat template


if __name__ == "__main__":
    main()
