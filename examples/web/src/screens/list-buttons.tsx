import { gql, type TypedDocumentNode } from '@apollo/client';
import { useFanline } from 'fanline/react';
import { Pencil, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { Button } from '../parts/button.tsx';
import { Confirm, Dialog } from '../parts/dialog.tsx';
import { Field, Form } from '../parts/form.tsx';
import { useReport } from '../shell/toasts.tsx';

const RENAME: TypedDocumentNode<unknown, { id: string; name: string }> = gql`
  mutation RenameList($id: ID!, $name: String!) {
    renameUserList(id: $id, name: $name) {
      list {
        id
        name
      }
    }
  }
`;

const DELETE: TypedDocumentNode<unknown, { id: string }> = gql`
  mutation DeleteList($id: ID!) {
    deleteUserList(id: $id) {
      deletedId
    }
  }
`;

export function ListButtons({ id, name }: { id: string; name: string }): ReactNode {
  const fanline = useFanline();
  const navigate = useNavigate();
  const report = useReport();
  const [open, setOpen] = useState<'rename' | 'delete'>();
  const [newName, setNewName] = useState(name);
  const close = (): void => setOpen(undefined);
  const rename = (): Promise<void> =>
    fanline.write({ mutation: RENAME, variables: { id, name: newName } }).then(close);
  const remove = (): Promise<void> =>
    fanline.write({ mutation: DELETE, variables: { id } }).then(() => navigate('/lists', { replace: true }));
  return (
    <>
      <Button className="icon" aria-label="Rename list" title="Rename list" onClick={() => setOpen('rename')}>
        <Pencil size={18} />
      </Button>
      <Button className="icon" aria-label="Delete list" title="Delete list" onClick={() => setOpen('delete')}>
        <Trash2 size={18} />
      </Button>
      {open === 'rename' && (
        <Dialog title="Rename list" onClose={close}>
          <Form action="Save" onSubmit={rename}>
            <Field label="Name" name="name" value={newName} onChange={setNewName} required />
          </Form>
        </Dialog>
      )}
      {open === 'delete' && (
        <Confirm
          title="Delete this list?"
          action="Delete"
          onConfirm={() => report(remove(), 'The list is deleted.')}
          onClose={close}
        >
          This cannot be undone. Whom you follow does not change.
        </Confirm>
      )}
    </>
  );
}
