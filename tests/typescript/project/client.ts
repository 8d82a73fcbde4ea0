// How an app calls a tool.
export async function callTool(tool_name: string, input = {}, user_id = "ann"): Promise<Response> {
  return fetch(`${process.env.ARCADE_BASE_URL}/v1/tools/execute`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.ARCADE_API_KEY}` },
    body: JSON.stringify({ tool_name, input, user_id }),
  });
}
