/** A task's id and name, which open its drawer. */
export function TaskButton({ task, onOpen }: { task: { id: string; name?: string }; onOpen: (id: string) => void }) {
  return (
    <button className="plain clip task-button" title={task.name} onClick={() => onOpen(task.id)}>
      <span>{task.id}</span> <span className="muted small">{task.name}</span>
    </button>
  );
}
