"""Has TRL's GRPOTrainer train a tiny model on `survival`, through the example. Needs the extra `trl`.

uv run --extra trl python checks/trl_grpo.py [--steps N]

Nothing is downloaded. The model has two layers, and is first taught to send one of three replies at random,
of which one earns a reward. Every rollout is then played again in a fresh `make_text`, which must give the
same tokens and the same reward as the trainer got.
"""

import argparse
import os
import runpy
import tempfile
from itertools import pairwise
from pathlib import Path

os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "TRL_EXPERIMENTAL_SILENCE": "1"}

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

import gymcraft

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "trl_grpo.py"))
REPLIES = ["```gymcraft-action\n/mine #logs\n```", "```gymcraft-action\n/wait 20\n```", "I have no plan."]
REPLIES_AT_THE_END = [*REPLIES, "```gymcraft-action\n/done\n```"]
TIER, GENERATIONS, TURNS = "skills", 4, 2
START, END = "<|im_start|>", "<|im_end|>"
CHAT_TEMPLATE = (
    "{% for each in messages %}<|im_start|>{{ each.role }}\n{{ each.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def play(seed, replies):
    """The messages up to the last reply, and the total reward."""
    with gymcraft.make_text("survival", tier=TIER) as env:
        context, info = env.reset(seed=seed)
        for reply in replies:
            context, *_, info = env.step(reply)
    return context["messages"][:-1], info["total_reward"]


def create_model(folder):
    chats = [play(seed, [REPLIES[seed], REPLIES[seed - 1]])[0] for seed in range(3)]
    texts = [message["content"] for chat in chats for message in chat]
    words = ByteLevelBPETokenizer()
    words.train_from_iterator(texts, 2000, special_tokens=[START, END], show_progress=False)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=words._tokenizer, eos_token=END, pad_token=START, chat_template=CHAT_TEMPLATE
    )
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2}
    ids = {
        "bos_token_id": None,
        "eos_token_id": tokenizer.eos_token_id,
        "pad_token_id": tokenizer.pad_token_id,
    }
    model = LlamaForCausalLM(
        LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=8192, **sizes, **ids)
    )
    teach_replies(model, tokenizer, chats)
    model.save_pretrained(folder)
    return tokenizer


def teach_replies(model, tokenizer, chats, steps=150):
    """Many replies follow each prompt, since the prompt is what costs time."""
    optimizer = torch.optim.AdamW(model.parameters(), 3e-3)
    for step in range(steps):
        prompt = tokenizer.apply_chat_template(chats[step % len(chats)], return_dict=False)
        choices = torch.randint(len(REPLIES_AT_THE_END), (16,)).tolist()
        replies = [{"role": "assistant", "content": REPLIES_AT_THE_END[choice]} for choice in choices]
        answer = tokenizer.apply_chat_template(replies, return_dict=False)
        labels = torch.tensor([[-100] * len(prompt) + answer])
        model(torch.tensor([prompt + answer]), labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()


def check_rollout(tokenizer, seed, completion, ids):
    """Returns the reward of the same replies in a fresh environment, and their number."""
    replies = [
        call["tool_calls"][0]["function"]["arguments"]["reply"]
        for call, answer in pairwise(completion)
        if answer["role"] == "tool"
    ]
    messages, reward = play(seed, replies)
    if replies:
        prompt = tokenizer.apply_chat_template(messages[:2], tokenize=False, add_generation_prompt=True)
        expected = tokenizer.apply_chat_template(messages, tokenize=False).removeprefix(prompt)
        assert tokenizer.decode(ids).startswith(expected), (tokenizer.decode(ids), expected)
    for message, following in pairwise(completion):
        if message.get("content") == "[episode-over]" and message["role"] == "tool":
            assert following is completion[-1] and "tool_calls" not in following, "it played on after the end"
    return reward, len(replies)


def check_prompt(trainer, tokenizer):
    """What the model is first shown must be what `eval` sends, with no word of tools."""
    row, environment = trainer.train_dataset[5], trainer.environment_factories[None]()
    prompt = [row["prompt"][0], {"role": "user", "content": environment.reset(**row)}]
    shown = trainer.processing_class.apply_chat_template(prompt, tools=trainer.tools, tokenize=False)
    assert shown == tokenizer.apply_chat_template(play(5, REPLIES[1:2])[0][:2], tokenize=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--steps", type=int, default=6)
    steps = parser.parse_args().steps
    torch.manual_seed(0)
    torch.set_num_threads(1)
    groups = []

    def record(seed, completions, completion_ids, **_):
        """A reward function that only watches."""
        groups.append(list(zip(seed, completions, completion_ids, strict=True)))
        return [0.0] * len(seed)

    with tempfile.TemporaryDirectory() as folder:
        tokenizer = create_model(folder)
        flags = (
            f"--tier {TIER} --steps {steps} --generations {GENERATIONS} --turns {TURNS} --learning-rate 3e-4"
        )
        arguments = EXAMPLE["read_arguments"](["--model", folder, "--out", folder, *flags.split()])
        trainer = EXAMPLE["create_trainer"](arguments, tokenizer, [record])
        check_prompt(trainer, tokenizer)
        before = trainer.model.lm_head.weight.clone()
        trainer.train()
    logs = [log for log in trainer.state.log_history if "reward" in log]
    assert len(logs) == len(groups) == steps
    counts = []
    print("| Step | Seed | Rewards | Replies | Mean reward in the trainer | Gradient norm |")
    for log, group in zip(logs, groups, strict=True):
        [seed] = {seed for seed, *_ in group}
        rewards, replies = zip(*(check_rollout(tokenizer, *rollout) for rollout in group), strict=True)
        print(
            f"| {log['step']} | {seed} | {rewards} | {replies} | {log['reward']} | {log['grad_norm']:.2f} |"
        )
        assert len(group) == GENERATIONS and abs(log["reward"] - sum(rewards) / GENERATIONS) < 1e-6
        assert (log["grad_norm"] > 0) == (len(set(rewards)) > 1), "only the world's rewards give a gradient"
        counts += replies
    assert max(counts) == TURNS and len({group[0][0] for group in groups}) == steps
    assert not torch.equal(before, trainer.model.lm_head.weight), "no episode earned a reward"
    print("ok")


if __name__ == "__main__":
    main()
