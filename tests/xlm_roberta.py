"""A tiny XLM-RoBERTa cross-encoder with random weights, and its forward pass in plain numpy."""

import io
import json
import math

import numpy as np
from safetensors.numpy import load_file, save_file
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

WIDTH, WIDE, HEADS, LAYERS, PIECES = 32, 64, 4, 2, 60
TEXT = "Wie hoch ist der Pegel? Bei Hochwasser wird die Brücke gesperrt, und die Fähre fährt nicht."


def write_model(folder):
    folder.mkdir(parents=True)
    vocabulary = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter([TEXT]),
        model_writer=vocabulary,
        vocab_size=PIECES,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    (folder / "sentencepiece.bpe.model").write_bytes(vocabulary.getvalue())
    config = {
        "model_type": "xlm-roberta",
        "vocab_size": PIECES + 2,
        "hidden_size": WIDTH,
        "num_attention_heads": HEADS,
        "num_hidden_layers": LAYERS,
        "layer_norm_eps": 1e-5,
        "pad_token_id": 1,
    }
    (folder / "config.json").write_text(json.dumps(config))
    save_file(random_weights(), folder / "model.safetensors")
    return folder


def random_weights():
    random, tensors = np.random.default_rng(1), {}

    def dense(name, outputs, inputs):
        tensors[f"{name}.weight"] = random.normal(0, inputs**-0.5, (outputs, inputs))
        tensors[f"{name}.bias"] = random.normal(0, 0.1, outputs)

    def norm(name):
        tensors[f"{name}.LayerNorm.weight"] = random.normal(1, 0.1, WIDTH)
        tensors[f"{name}.LayerNorm.bias"] = random.normal(0, 0.1, WIDTH)

    for kind, rows in {"word": PIECES + 2, "position": 258, "token_type": 1}.items():
        table = random.normal(0, 1, (rows, WIDTH))
        tensors[f"roberta.embeddings.{kind}_embeddings.weight"] = table
    norm("roberta.embeddings")
    for number in range(LAYERS):
        layer = f"roberta.encoder.layer.{number}"
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            dense(f"{layer}.attention.{part}", WIDTH, WIDTH)
        dense(f"{layer}.intermediate.dense", WIDE, WIDTH)
        dense(f"{layer}.output.dense", WIDTH, WIDE)
        norm(f"{layer}.attention.output")
        norm(f"{layer}.output")
    dense("classifier.dense", WIDTH, WIDTH)
    dense("classifier.out_proj", 1, WIDTH)
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}


def reference_logit(folder, question, text):
    config = json.loads((folder / "config.json").read_text())
    tensors = load_file(folder / "model.safetensors")
    pieces = SentencePieceProcessor(model_file=str(folder / "sentencepiece.bpe.model"))
    asked, read = ([i + 1 if i else 3 for i in pieces.encode(each)] for each in (question, text))
    ids = [*[0, *asked, 2, 2, *read][:255], 2]

    def dense(state, name):
        return state @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]

    def norm(state, name):
        centred = state - state.mean(-1, keepdims=True)
        scaled = centred / np.sqrt(state.var(-1, keepdims=True) + config["layer_norm_eps"])
        return scaled * tensors[f"{name}.LayerNorm.weight"] + tensors[f"{name}.LayerNorm.bias"]

    def heads(state, name):
        return (
            dense(state, name).reshape(len(ids), config["num_attention_heads"], -1).swapaxes(0, 1)
        )

    rows = {"word": ids, "position": np.arange(len(ids)) + 2, "token_type": 0}
    state = sum(tensors[f"roberta.embeddings.{k}_embeddings.weight"][i] for k, i in rows.items())
    state = norm(state, "roberta.embeddings")
    for number in range(config["num_hidden_layers"]):
        layer = f"roberta.encoder.layer.{number}"
        q, k, v = (heads(state, f"{layer}.attention.self.{p}") for p in ("query", "key", "value"))
        weights = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(q.shape[-1]))
        mixed = (weights / weights.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(state.shape)
        state = norm(
            state + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output"
        )
        wide = dense(state, f"{layer}.intermediate.dense")
        wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        state = norm(state + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return dense(np.tanh(dense(state[0], "classifier.dense")), "classifier.out_proj").item()
