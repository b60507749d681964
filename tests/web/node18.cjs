// The globals that the client library needs and Node 18 lacks. undici is where later Nodes get their WebSocket.
globalThis.WebSocket = require("../../clients/web/node_modules/undici").WebSocket;
globalThis.crypto ??= require("node:crypto").webcrypto;
