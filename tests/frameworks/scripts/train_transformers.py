"""Train a tiny GPT-2 from scratch on the characters of Python's own help topics."""

import argparse
import json
import logging
from pydoc_data.topics import topics

import torch
import transformers

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--examples", type=int, default=200)
parser.add_argument("--width", type=int, default=16)
parser.add_argument("--resume")
parser.add_argument("--print-arguments", action="store_true")
parser.add_argument("--crash-at", type=int)
parser.add_argument("--arguments", type=json.loads, default={}, help="TrainingArguments, as JSON")
args = parser.parse_args()

LENGTH = 64
text = " ".join(" ".join(topics.values()).split()).encode("ascii", "ignore")
rows = torch.tensor(list(text[: len(text) // LENGTH * LENGTH])).view(-1, LENGTH)
transformers.set_seed(0)
examples = [{"input_ids": row, "labels": row} for row in rows[torch.randperm(len(rows))]]


class Crash(transformers.TrainerCallback):
    def on_step_begin(self, arguments, state, control, **_):
        if state.global_step == args.crash_at:
            raise RuntimeError("the node went away")


defaults = {
    "output_dir": "char-gpt",
    "num_train_epochs": 2,
    "per_device_train_batch_size": 4,
    "learning_rate": 3e-3,
    "logging_steps": 5,
    "eval_strategy": "steps",
    "eval_steps": 20,
    "save_steps": 40,
    "report_to": ["mlflow", "tensorboard"],
    "use_cpu": True,
}
config = transformers.GPT2Config(
    vocab_size=128,
    n_positions=LENGTH,
    n_embd=args.width,
    n_layer=2,
    n_head=4,
    bos_token_id=0,
    eos_token_id=0,
)
model = transformers.GPT2LMHeadModel(config)
model.loss_type = "ForCausalLM"
trainer = transformers.Trainer(
    model=model,
    args=transformers.TrainingArguments(**defaults | args.arguments),
    train_dataset=examples[: args.examples],
    eval_dataset=examples[-max(24, args.examples // 30) :],
    callbacks=[Crash()],
)

logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
log = logging.getLogger("train")
log.setLevel(logging.INFO)
log.info("transformers %s, %d parameters", transformers.__version__, model.num_parameters())
if args.print_arguments:
    log.info("Training/evaluation parameters %s", trainer.args)
trainer.train(resume_from_checkpoint=args.resume)
trainer.save_state()
