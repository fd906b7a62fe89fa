"""Does a prompt get the same logits alone as in a padded batch? It needs `transformers`."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS = ["Paris is the capital of", "A longer prompt makes the first one wait, and pads it"]

tokenizer = AutoTokenizer.from_pretrained(NAME, padding_side="right")
model = AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32).requires_grad_(False)
alone = model(**tokenizer(PROMPTS[:1], return_tensors="pt")).logits[0]
batched = model(**tokenizer(PROMPTS, return_tensors="pt", padding=True)).logits[0, : len(alone)]
print("same bits alone and in a batch:", torch.equal(alone, batched))
