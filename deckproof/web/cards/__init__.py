"""The card renderer that every page shares. Python fills the templates; renderer.js shows them."""
