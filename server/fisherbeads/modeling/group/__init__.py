"""The group model: one hierarchical model of everyone's answers. See docs/group-model.md."""
