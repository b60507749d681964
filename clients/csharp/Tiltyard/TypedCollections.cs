using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

namespace Tiltyard
{
    /// <summary>Typed access to JSON lists and objects. An item is converted when it is read, so nothing is copied.</summary>
    static class TypedCollections
    {
        public static IReadOnlyList<T> AsList<T>(this JsonValue json, Func<JsonValue, T> read) =>
            new TypedList<T> { Items = json.Items, Read = read };

        public static IReadOnlyDictionary<string, T> AsMap<T>(this JsonValue json, Func<JsonValue, T> read) =>
            new TypedMap<T> { Fields = json.Fields, Read = read };

        sealed class TypedList<T> : IReadOnlyList<T>
        {
            public IReadOnlyList<JsonValue> Items;
            public Func<JsonValue, T> Read;

            public int Count => Items.Count;
            public T this[int index] => Read(Items[index]);

            public IEnumerator<T> GetEnumerator() => Items.Select(Read).GetEnumerator();
            IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
        }

        sealed class TypedMap<T> : IReadOnlyDictionary<string, T>
        {
            public IReadOnlyDictionary<string, JsonValue> Fields;
            public Func<JsonValue, T> Read;

            public int Count => Fields.Count;
            public IEnumerable<string> Keys => Fields.Keys;
            public IEnumerable<T> Values => Fields.Values.Select(Read);
            public T this[string key] => Read(Fields[key]);

            public bool ContainsKey(string key) => Fields.ContainsKey(key);

            public bool TryGetValue(string key, out T value)
            {
                var isFound = Fields.TryGetValue(key, out var json);
                value = isFound ? Read(json) : default(T);
                return isFound;
            }

            public IEnumerator<KeyValuePair<string, T>> GetEnumerator() =>
                Fields.Select(field => new KeyValuePair<string, T>(field.Key, Read(field.Value))).GetEnumerator();

            IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
        }
    }
}
