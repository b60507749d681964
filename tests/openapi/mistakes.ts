// The generated types refuse each of these, so they are not `any`.
import createClient from "openapi-fetch";
import type { paths } from "./api.js";

const api = createClient<paths>();
const { data } = await api.GET("/api/v1/runs/{runId}", { params: { path: { runId: "a" } } });

// @ts-expect-error A combat needs an encounter.
await api.POST("/api/v1/combats", { body: { seat: "hero" } });
// @ts-expect-error There is no such kind.
await api.GET("/api/v1/content/{kind}", { params: { path: { kind: "spells" } } });
// @ts-expect-error A view has no such field.
data?.view.entitys;
