"""Encode the functions' examples in advance. Run it after changing many: each one that it lacks costs users time."""

from archmate.embedding.encoder import load_encoder
from archmate.functions.intents import function_routes, off_topic_examples
from archmate.routing.local.encoded import ship
from archmate.routing.local.examples import Examples
from archmate.routing.local.stages import LAYERS

if __name__ == "__main__":
    texts, encoder = Examples(function_routes(), off_topic_examples()).texts, load_encoder()
    ship({text: encoder.layer_means(text, LAYERS) for text in texts})
