"""One benchmark a module, each with `run(context: Context) -> None`. The name of the module is its name in ONLY=."""
