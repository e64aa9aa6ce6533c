"""The main job, from bones to fur, on a generated limb or on an arm from files."""
