// An agent on Google's ADK that has the shop's skill. It takes its prompt as an argument.
import "./recipe.mjs";
import { InMemoryRunner, LlmAgent, SkillToolset, loadAllSkillsInDir } from "@google/adk";

const skills = await loadAllSkillsInDir("skills");
const agent = new LlmAgent({ name: "releaser", model: "gemini-2.5-pro", tools: [new SkillToolset(skills)] });
const newMessage = { role: "user", parts: [{ text: process.argv[2] }] };
for await (const event of new InMemoryRunner({ agent }).runEphemeral({ userId: "test", newMessage })) {
  if (event.errorMessage) throw new Error(event.errorMessage);
}
// The SDK sends its spans every five seconds, and not when the program ends.
await new Promise((resolve) => setTimeout(resolve, 7000));
