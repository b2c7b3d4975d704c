"""Download a SmolLM2 or SmolLM3 model from Hugging Face and write it as an 8-bit GGUF file.

    pip install gguf huggingface_hub ml_dtypes safetensors
    python fetch-model.py HuggingFaceTB/SmolLM2-135M-Instruct model.gguf

llama.cpp's own converter knows every architecture, but needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (it teaches NumPy bfloat16)
import numpy
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
from safetensors import safe_open

NOT_SERVED = 3  # an exit status
Q8 = gguf.GGMLQuantizationType.Q8_0
# llama.cpp's name for the pre-tokenizer of each architecture.
PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}


def main(repository, target):
    folder = download(repository)

    def read(name):
        return json.loads((folder / name).read_text("utf-8"))

    config = read("config.json")
    partial = Path(target + ".partial")
    writer = gguf.GGUFWriter(partial, config["model_type"])
    writer.add_name(repository)
    add_shape(writer, config)
    add_tokenizer(writer, config, read("tokenizer.json"))
    writer.add_chat_template(read("tokenizer_config.json").get("chat_template") or (folder / "chat_template.jinja").read_text("utf-8"))
    for weights in sorted(folder.glob("model*.safetensors")):
        add_weights(writer, config, weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(target)


def download(repository):
    try:
        return Path(snapshot_download(repository, allow_patterns=["config.json", "tokenizer*.json", "*.jinja", "model*.safetensors"]))
    except (HfHubHTTPError, LocalEntryNotFoundError) as error:
        cause = error if isinstance(error, HfHubHTTPError) else error.__cause__
        if not isinstance(cause, HfHubHTTPError) or cause.response.status_code not in (403, 404):
            raise
        print(f"The hub does not serve {repository}: {cause}", file=sys.stderr)
        sys.exit(NOT_SERVED)


def add_shape(writer, config):
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer, config, tokenizer):
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    vocabulary = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
    tokens = sorted(vocabulary, key=vocabulary.get)

    def kind(token):
        if token not in added:
            return gguf.TokenType.NORMAL
        # The server hides control tokens, and has to see <tool_call>.
        return gguf.TokenType.CONTROL if added[token]["special"] else gguf.TokenType.USER_DEFINED

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([kind(token) for token in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def add_weights(writer, config, path):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with safe_open(path, "numpy") as weights:
        for key in weights.keys():
            tensor = weights.get_tensor(key).astype(numpy.float32)
            if heads := rotated.get(key.split(".")[-2]):
                # The file keeps each head's two rotary halves apart; llama.cpp interleaves them.
                tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            name = names.get_name(key, try_suffixes=(".weight",))
            if tensor.ndim == 1:
                writer.add_tensor(name, tensor)
            else:
                writer.add_tensor(name, gguf.quantize(tensor, Q8), raw_dtype=Q8)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
