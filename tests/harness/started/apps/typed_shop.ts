// tsx starts esbuild to translate this, and leaves it running.
const shop: string = "./shop.js";
await import(shop);
