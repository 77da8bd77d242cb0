// Usage: node positions.js three|babylon MODEL NODE '[["CLIP", SECONDS], ...]'
//
// Prints, as JSON, where that player has the node's vertices at each of those moments.

const [player, model, node, moments] = process.argv.slice(2);
const { positions } = await import(`./${player}.js`);
console.log(JSON.stringify(await positions(model, node, JSON.parse(moments))));

export {};
