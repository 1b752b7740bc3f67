/** Uploads a file without sending it, and gives its id. */
export async function uploadTo(person, conversationId, name, content): Promise<string> {
  const body = new FormData();
  body.set('file', new Blob([content]), name);
  const response = await fetch(`${person.baseUrl}/conversations/${conversationId}/files`, {
    method: 'POST',
    headers: { authorization: `Bearer ${person.token}` },
    body,
  });
  expect(response.status).toBe(201);
  return ((await response.json()) as any).id;
}
